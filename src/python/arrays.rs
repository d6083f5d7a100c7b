//! Numpy arrays for Rust to write into. All of the crate's `unsafe` is here.

use std::ffi::c_int;
use std::ptr::null_mut;

use numpy::npyffi::{PY_ARRAY_API, npy_intp};
use numpy::{
    Element, PyArrayDescrMethods, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::PyTypeInfo;
use pyo3::prelude::*;

use crate::encode::{Dtype, Observations};

/// Below this size, the allocator reuses memory well enough by itself.
const RECYCLED_BYTES: usize = 1 << 16;
/// A training loop holds one step's arrays while it asks for the next, and at times one more.
const RECYCLED_ARRAYS: usize = 3;

/// An array that only its owner may write to, for as long as the owner holds it.
pub struct Out<T> {
    array: Py<PyArrayDyn<T>>,
    /// Keeps the elements alive and in place, whatever Python does to `array`.
    _base: Option<Py<PyArrayDyn<T>>>,
    address: usize,
    len: usize,
}

/// The memory of large arrays that were handed out, to use again once Python has dropped them.
/// Freeing and allocating it would cost a page fault for every 4 KiB, at every step.
#[derive(Default)]
pub struct Recycler<T>(Vec<Py<PyArrayDyn<T>>>);

impl<T: Element + Copy> Recycler<T> {
    /// An array that nobody else can see. Always ask for the same shape.
    pub fn take(&mut self, py: Python, shape: &[usize], reusable: bool) -> PyResult<Out<T>> {
        if reusable || shape.iter().product::<usize>() * size_of::<T>() < RECYCLED_BYTES {
            return allocate(py, shape, reusable);
        }
        // Every view, tensor or buffer over an array holds a reference to it.
        // SAFETY: the pointer is to a live object, and this thread is attached.
        let unseen = |base: &Py<PyArrayDyn<T>>| unsafe { pyo3::ffi::Py_REFCNT(base.as_ptr()) } == 1;
        let intact = |base: &Bound<PyArrayDyn<T>>| {
            base.shape() == shape
                && base.is_c_contiguous()
                && base.is_instance_of::<PyArrayDyn<T>>()
        };
        let free = self.0.iter().rposition(|base| unseen(base) && intact(base.bind(py)));
        let base = match free {
            Some(free) => self.0.remove(free),
            None => Out::new(py, shape)?.array,
        };
        if self.0.len() == RECYCLED_ARRAYS {
            self.0.remove(0);
        }
        self.0.push(base.clone_ref(py));
        Out::view(base.into_bound(py))
    }
}

impl<T: Element + Copy> Out<T> {
    /// An array with arbitrary contents. Unlike `PyArray::new`, it raises when memory runs out.
    pub fn new(py: Python, shape: &[usize]) -> PyResult<Self> {
        // SAFETY: `shape` has the layout of `npy_intp`s and is only read. The call steals the
        // dtype's reference, and returns a new C-contiguous array of `T`, or null with an error set.
        let array = unsafe {
            let (dims, dtype) =
                (shape.as_ptr() as *mut npy_intp, T::get_dtype(py).into_dtype_ptr());
            let class = PyUntypedArray::type_object_raw(py);
            let array = PY_ARRAY_API.PyArray_NewFromDescr(
                py,
                class,
                dtype,
                shape.len() as c_int,
                dims,
                null_mut(),
                null_mut(),
                0,
                null_mut(),
            );
            Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked::<PyArrayDyn<T>>()
        };
        Ok(Self {
            address: array.data() as usize,
            len: array.len(),
            array: array.unbind(),
            _base: None,
        })
    }

    /// A view of a contiguous array. Python cannot resize a view, so it is safe to write again.
    fn view(base: Bound<PyArrayDyn<T>>) -> PyResult<Self> {
        let array = base.call_method0(pyo3::intern!(base.py(), "view"))?.cast_into()?.unbind();
        Ok(Self {
            address: base.data() as usize,
            len: base.len(),
            array,
            _base: Some(base.unbind()),
        })
    }

    /// The array, for Python.
    pub fn share(&self, py: Python) -> Py<PyAny> {
        self.array.clone_ref(py).into_any()
    }

    /// The elements.
    pub fn slice(&mut self) -> &mut [T] {
        // SAFETY: `self` keeps the allocation alive, and `&mut self` makes this Rust's only slice
        // of it. Python has not seen the array yet or, with `copy=False`, has agreed to leave it
        // alone during a step.
        unsafe { std::slice::from_raw_parts_mut(self.address as *mut T, self.len) }
    }
}

impl Out<bool> {
    /// The elements as bytes, to be set to 0 or 1.
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: as in `slice`. A numpy bool is one byte.
        unsafe { std::slice::from_raw_parts_mut(self.address as *mut u8, self.len) }
    }
}

/// Observations of either dtype.
pub enum ObsOut {
    Uint8(Out<u8>),
    Float32(Out<f32>),
}

impl ObsOut {
    pub fn new(
        py: Python,
        dtype: Dtype,
        rows: usize,
        [planes, height, width]: [usize; 3],
    ) -> PyResult<Self> {
        let shape = [rows, planes, height, width];
        Ok(match dtype {
            Dtype::Uint8 => Self::Uint8(Out::new(py, &shape)?),
            Dtype::Float32 => Self::Float32(Out::new(py, &shape)?),
        })
    }

    pub fn share(&self, py: Python) -> Py<PyAny> {
        match self {
            Self::Uint8(out) => out.share(py),
            Self::Float32(out) => out.share(py),
        }
    }

    pub fn slice(&mut self) -> Observations<'_> {
        match self {
            Self::Uint8(out) => Observations::Uint8(out.slice()),
            Self::Float32(out) => Observations::Float32(out.slice()),
        }
    }
}

/// A new array. A `reusable` one may be written again after Python has had it.
pub fn allocate<T: Element + Copy>(
    py: Python,
    shape: &[usize],
    reusable: bool,
) -> PyResult<Out<T>> {
    let out = Out::new(py, shape)?;
    if reusable { Out::view(out.array.into_bound(py)) } else { Ok(out) }
}

impl FromPyObject<'_, '_> for Dtype {
    type Error = PyErr;

    fn extract(name: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(if name.extract::<&str>()? == "uint8" { Self::Uint8 } else { Self::Float32 })
    }
}
